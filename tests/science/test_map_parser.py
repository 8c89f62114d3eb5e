"""Map files as people save them, and the messages for those that are wrong."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import cell_of

from noisesweep.errors import NoisesweepError
from noisesweep.world.grid import LEGEND
from noisesweep.world.maps import parse_grid, read_map

TEXT = "S.#\n.HG\n"
YAML = "map: |\n  S.#\n  .HG\n"
SAVED = {
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: f"\n\n{text}\n \n",
    "lower case": str.lower,
    "no last newline": str.rstrip,
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.mark.parametrize(("name", "text"), [("map.txt", TEXT), ("map.yaml", YAML)])
@pytest.mark.parametrize("how", SAVED)
def test_how_a_map_is_saved_changes_nothing(how, name, text, draw_map):
    assert read_map(draw_map(SAVED[how](text), name)) == read_map(draw_map(TEXT, "clean.txt"))


def test_a_map_from_notepad_gives_the_same_cell(draw_map):
    messy = draw_map("\ufeff\r\ns.# \r\n.hg\r\n\r\n", "messy.txt")
    assert cell_of("", messy).id == cell_of("", draw_map(TEXT, "clean.txt")).id


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.txt", "S..\n.G\n", "line 2, column 3: this row has 2 squares"),
        ("m.txt", "S..\n.G..\n", "line 2, column 4: this row has 4 squares"),
        ("m.txt", "S..\n\n..G\n", "line 2, column 1"),
        ("m.txt", "\n\n  S..\n  .?G\n", "line 4, column 4: unknown character '?'"),
        ("m.txt", "S.#G\n", "line 1, column 4: this goal cannot be reached"),
        ("m.txt", "SG\n##\n.S\n", "line 3, column 2: no goal can be reached"),
        ("m.txt", "SG.G\n", "line 1, column 4: this goal cannot be reached"),
        ("m.txt", "..G\n", "no start"),
        ("m.txt", "S..\n", "no goal"),
        ("m.txt", " \n", "empty"),
        ("m.yaml", "# a maze\nmap: |\n  S..\n  .?G\n", "line 4, column 4: unknown character"),
        ("m.yaml", "map: 'S?G'\n", "line 1, column 8: unknown character"),
        ("m.yaml", "map:\n  S..\n  ..G\n", "write `map: |`"),
        (
            "m.yaml",
            "map:\n  S...G\n  ###.#\n  #...#\n",
            "line 3, column 3: YAML takes this row for a comment",
        ),
        ("m.yaml", "map:\n  #####\n  S...G", "line 2, column 3: YAML takes this row"),
        ("m.yaml", "map:\n  ####\n  #SG#\n  ####\nlegend: {}", "line 2, column 3: YAML takes this row"),
        ("m.yaml", "map: S...G\n\n     #.?.#  # a typo", "line 3, column 6: YAML takes this row"),
        ("m.yaml", "map: 'S...G'\n  ####", "line 2, column 3: YAML takes this row"),
        ("m.yaml", "map: | ###\n  S.G\n", "line 1, column 8: YAML takes this row"),
        ("m.yaml", "map: |\n  S.G\n #.#\n  ###\n", "line 3, column 2: YAML takes this row"),
        ("m.yaml", "# é\u2028map: |\n  S.G\n###", "line 4, column 1: YAML takes this row"),
        ("m.yaml", "map: |\n###\n#SG\n", "YAML takes this row"),
        ("m.yaml", "map: SG\nchanges:\n- episode: 1\n  map:\n    GS\n    ##", "line 6, column 5: YAML takes"),
        (
            "m.yaml",
            "map: S#G\nlegend:\n  #: {wall: false}\n",
            "line 3, column 3: YAML takes this legend entry",
        ),
        ("m.yaml", "map: SG\nlegend:\n  G:\n    goal: true\n  # :\n    reward: -1", 'write "#" in quotes'),
        ("m.yaml", "map: SG\nlegend: {X: {}, #: {},\n  Y: {}}", 'write "#" in quotes'),
        ("m.yaml", "map: SG\nlegend:\n  !: {reward: 1}", "put it in quotes"),
        ("m.yaml", "map:\n- S.\n- .G", "write `map: |`"),
        ("m.yaml", "map:", "the map is empty"),
        ("m.yaml", "map: SggG\nlegend: {g: {reward: -1}}", "g and G are one kind"),
        ("m.yaml", "map: SG#\nlegend: {'#': {reward: -1}}", "a wall is never entered"),
        ("m.yaml", "map: SG\nlegend: {G: {temperature: 2}}", "none is taken from these"),
        ("m.yaml", "map: SXG\nlegend: {X: {drift: up}}", "one row has no up"),
        ("m.yaml", "map: SXG\nlegend: {X: {heated: false}}", "write temperature: 0"),
        ("m.yaml", "legend: {}\n", "the key map"),
        ("m.yaml", "map: SXG\nlegend: {X: {terminal: true}}", "column 8: this goal cannot be reached"),
        ("m.yaml", "map: SG\nlegend: {XY: {}}", "one character"),
        ("m.yaml", "map: SG\nlegend: {X: {rewrd: 1}}", "rewrd"),
        ("m.yaml", "map: SG\nlegend: {S: {wall: true}}", "exclude each other"),
        ("m.yaml", "map: SG\nlegend: {X: {drift_probability: 0.5}}", "needs a drift direction"),
        ("m.yaml", "map: SG\nchanges: [{map: GS}]", "needs an episode"),
        ("m.yaml", "map: SG\nchanges:\n- {episode: 3, map: G.S}", "line 3: a changed map must keep"),
    ],
)
def test_a_fault_is_named_with_its_place(name, text, message, draw_map):
    with pytest.raises(NoisesweepError, match=re.escape(message)):
        read_map(draw_map(text, name))


def test_comments_stay_comments(draw_map):
    text = (
        "#####\nmap: |  # walls: #\n  S:#\n  #:G\n# the legend\n############\n#  S.G\n"
        "legend:  #walls\n  # X: {reward: 1}\n  ':': {}  # like #: or .\n  '#': {wall: true}\n"
    )
    assert read_map(draw_map(text)).grid.rows == ("S:#", "#:G")


def test_symbols_that_yaml_would_convert_stay_as_typed(draw_map):
    text = "map: 01.2\nlegend:\n  0: {start: true}\n  1: {reward: 1}\n  2: {goal: true}\n  ~: {reward: 3}"
    grid = read_map(draw_map(text)).grid
    assert (grid.rows, grid.cells[1].reward) == (("01.2",), 1)
    assert read_map(draw_map(text.replace("01.2", "S~G"))).grid.cells[1].reward == 3


def test_a_change_can_reuse_another(draw_map):
    text = "map: SG\nchanges:\n- &a {episode: 1, map: GS}\n- {episode: 2, map: SG}\n- {<<: *a, episode: 3}"
    assert [grid.rows for grid in read_map(draw_map(text)).grids] == [("SG",), ("GS",)] * 2


@pytest.mark.parametrize(
    ("width", "changes", "message"), [(0, 1001, "over 1,000 changes"), (30_000, 1000, "outcomes in all")]
)
def test_too_many_changes_are_refused(width, changes, message, draw_map):
    entries = "".join(f"- episode: {n + 1}\n" for n in range(changes))
    with pytest.raises(NoisesweepError, match=message):
        read_map(draw_map(f"map: S{'.' * width}G\nchanges:\n{entries}"))


def test_goals_that_touch_count_as_one():
    assert parse_grid("S.GG\n..GG", LEGEND, "m").where("goal").sum() == 4


@st.composite
def sound_maps(draw):
    """Any floor and walls, under a top row that joins a start to a goal."""
    width = draw(st.integers(2, 7))
    top = "S" + draw(st.text(".HD", min_size=width - 2, max_size=width - 2)) + "G"
    return [top, *draw(st.lists(st.text(".#HD", min_size=width, max_size=width), max_size=5))]


@seeded
@given(sound_maps(), st.lists(st.sampled_from(list(SAVED)), unique=True), st.integers(0, 3))
def test_a_sound_map_is_read_back_whatever_its_margins(rows, changes, margin):
    text = "".join(" " * margin + row + "\n" for row in rows)
    for how in [how for how in SAVED if how in changes and how != "bom"]:
        text = SAVED[how](text)
    assert parse_grid(text, LEGEND, "m").rows == tuple(rows)


@seeded
@given(sound_maps(), st.data(), st.sampled_from(["|", "|-", ">", ""]), st.sampled_from(["\n", " "]))
def test_yaml_gives_every_row_or_a_refusal(tmp_path_factory, rows, data, style, gap):
    rows = data.draw(st.permutations(rows))
    margins = [data.draw(st.sampled_from(["  ", "  ", "  ", " ", ""])) for _ in rows]
    path = tmp_path_factory.getbasetemp() / "drawn.yaml"
    path.write_text(f"map: {style}{gap}" + "\n".join(map(str.__add__, margins, rows)), encoding="utf-8")
    try:
        assert read_map(path).grid.rows == tuple(rows)
    except NoisesweepError:
        assert (style[:1], gap, set(margins)) != ("|", "\n", {"  "})


@seeded
@given(sound_maps(), st.data(), st.sampled_from("?x0éß*"))
def test_an_unknown_character_is_found_where_it_is(rows, data, symbol):
    y, x = data.draw(st.integers(0, len(rows) - 1)), data.draw(st.integers(0, len(rows[0]) - 1))
    rows[y] = rows[y][:x] + symbol + rows[y][x + 1 :]
    with pytest.raises(NoisesweepError, match=f"line {y + 1}, column {x + 1}: unknown"):
        parse_grid("\n".join(rows), LEGEND, "m")


@seeded
@given(st.text("SG.#hd \t\r\n", max_size=12) | st.text(max_size=12))
def test_any_text_gives_a_rectangle_or_one_line(text):
    try:
        grid = parse_grid(text, LEGEND, "m")
    except NoisesweepError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert len(grid.cells) == grid.shape[0] * grid.shape[1]
        assert "".join(grid.rows) == "".join(text.split()).upper()
