"""A pack holds what its owner chose, and no more."""

import pytest


def test_the_default_budget_is_a_setting(user, engine):
    assert user.get("settings")["budget_usd"] == 2
    assert user.set(budget_usd=0.25)["budget_usd"] == 0.25
    user.set(400, budget_usd=-1)
    assert engine.settings().saved.budget_usd == 0.25


@pytest.mark.parametrize("budget", [None, 0, 2, 50])
def test_a_pack_keeps_its_budget_or_its_lack_of_one_through_a_file(
    user, engine, command, tmp_path, budget
):
    user.post("packs", name="Mine", **{} if budget is None else {"budget_usd": budget})
    (file := tmp_path / "mine.yaml").write_text(command("packs", "export", "Mine").stdout)
    user.client.delete("/api/packs/Mine")
    command("packs", "import", file)
    assert user.get("library")["councils"][-1]["budget_usd"] == budget
    assert ("budget_usd" in engine.library.council("Mine").model_fields_set) == (budget is not None)
