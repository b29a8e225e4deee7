import pytest

import searchlens
from engine.roles.templates import built_in
from searchlens.config.recipes import make_recipe, read_recipe, write_recipe
from searchlens.running.create import make_spec
from searchlens.running.dry_run import prompts_of

PROMPT = "It costs $$5, or $ 6. \"\"\" \\n '''\n$situation\nMark it: Score: N"


def test_a_recipe_is_written_and_read_back_and_holds_only_what_changed():
    settings = {"policy": "react", "iterations": "10", "exploration": "2"}
    recipe = make_recipe(
        "lats", "Mine", settings, {"score": PROMPT, "verdict": built_in()["verdict"]}
    )
    assert recipe.settings == {"policy": "react", "exploration": 2.0}
    assert recipe.prompts == {"score": PROMPT}
    assert read_recipe(write_recipe(recipe), "a.toml") == recipe


def test_a_run_keeps_its_recipe_when_the_file_is_gone(tmp_path, cli):
    path = tmp_path / "terse.toml"
    path.write_text(
        write_recipe(make_recipe("lats", "", {"breadth": 2, "depth": 1}, {"score": PROMPT}))
    )
    _, run = cli("run", "game24", "--method", path, "--set", "depth=3", "--pause-at", 1)
    path.unlink()
    assert (run["method"], run["recipe"]) == ("lats", "terse")
    assert (run["settings"]["breadth"], run["settings"]["depth"]) == (2, 3)
    prompts = searchlens.resume(run["id"]).calls().query("role == 'evaluator'").prompt
    assert prompts.iloc[0].startswith("It costs $5, or $ 6.")
    assert cli("verify", run["id"])[0] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `based_on`"),
        ("based_on = ", "not a recipe"),
        ('based-on = "lats"', "Did you mean 'based_on'"),
        ('based_on = "lets"', "Did you mean 'lats'"),
        ('based_on = "lats"\n[settings]\npolicy = "reakt"', "Did you mean 'react'"),
        ('based_on = "lats"\n[prompts]\nscores = "x"', "Did you mean 'score'"),
        ('based_on = "lats"\n[prompts]\nscore = "$state"', r"has no \$state"),
        ('based_on = "lats"\n[settings]\nevaluator = "score+verdcit"', "Did you mean 'verdict'"),
        ("a = " + "[" * 5000, "not a recipe"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_recipe_names_its_fault(text, message):
    with pytest.raises(searchlens.BadInput, match=message):
        read_recipe(text, "a.toml")


def test_a_dry_run_finds_the_prompts_of_the_parts_chosen():
    spec = make_spec(
        "game24", None, "lats", "exact", 0, {"policy": "react", "evaluator": "verdict"}
    )
    prompts = prompts_of(spec)
    assert set(prompts) == {"thought", "move_after_thought", "verdict", "reflection"}
    assert "Now: 4 9 10 13" in prompts["thought"]
