map: ../maps/detour.yaml
max_steps: 500
presets:
  train: {episodes: 1000}
