site_name: noisesweep
site_description: How reinforcement learning copes with noise
site_dir: dist/manual
use_directory_urls: false  # so that the pages also open from a folder
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [docs/site/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
watch: [README.md, CHANGELOG.md, noisesweep]
extra_css: [site/manual.css]
extra:
  generator: false

theme:
  name: material
  font: false  # the reader's own, so that nothing is fetched from other hosts
  palette: {primary: blue grey, accent: blue}
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

markdown_extensions:
  - toc: {permalink: true, toc_depth: 3}
  - pymdownx.highlight: {pygments_lang_class: true, line_spans: line}
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            filters: ['!^_']
            group_by_category: false
            heading_level: 3
            members_order: source
            show_bases: false
            show_labels: false
            show_root_toc_entry: false
            show_source: false

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - Glossary: glossary.md
  - Define a task:
      - Your own maze: maps.md
      - Phases, tests and regions: phases.md
      - Bandits and other graphs: graphs.md
      - Hidden states: pomdp.md
  - Choose agents and noise:
      - The models: models.md
      - The belief planner: planner.md
      - Your own parts: plugins.md
  - Run:
      - Running sweeps: running.md
      - Windows, macOS and ARM: platforms.md
      - Tuning: tuning.md
      - From Python: python.md
      - Coming from Hydra: hydra.md
  - Read the results:
      - Reports: reports.md
      - Figures: figures.md
      - Statistics: statistics.md
      - Baselines and solvers: solvers.md
      - The store: store.md
  - Shipped studies:
      - Replication: replication.md
      - Textbook examples: textbook.md
      - Revaluation: revaluation.md
      - Resilience: resilience.md
  - Look up:
      - Keys and limits: reference.md
      - Python API: api.md
      - Performance: performance.md
      - Changelog: changelog.md
  - Change noisesweep:
      - Architecture: architecture.md
      - Kernels: kernels.md
