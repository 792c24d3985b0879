"""Accessibility, as axe-core judges it."""


def faults(page):
    """Of any severity, each with the elements at fault."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return {each["id"]: [node["html"] for node in each["nodes"]] for each in found}
