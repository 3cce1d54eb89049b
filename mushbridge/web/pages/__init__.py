"""The pages, in the order of the menu. A new page is one module and one entry here."""

from mushbridge.web.pages import (
    fairness,
    grids,
    home,
    odds,
    pools,
    roll,
    rolls,
    seeds,
    skills,
    stats,
    workbench,
)

PAGES = {
    page.name: page
    for page in (
        home.HOME,
        odds.ODDS,
        pools.BOTCH,
        pools.LIFT,
        skills.SKILLS,
        grids.HEAT_MAP,
        grids.OPPOSED,
        workbench.WORKBENCH,
        rolls.ROLLS,
        roll.ROLL,
        seeds.SEEDS,
        fairness.FAIRNESS,
        stats.STATS,
    )
}
