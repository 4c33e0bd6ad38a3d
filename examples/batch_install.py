"""Build, audit and install several races:  python batch_install.py [GAME_FOLDER]"""

import sys

import racekit

game = sys.argv[1] if len(sys.argv) > 1 else None
recipes = [
    racekit.Recipe("halfling", scale=0.75, monster={"hit_points": 70}),
    racekit.Recipe("giant", scale=2.0, monster={"hit_points": 250, "CanRide": False}),
    racekit.Recipe("goblin", body=racekit.BodyRecipe("goblin", height=1.3)),  # a preset; a model file works too
]

batch = racekit.install_races(recipes, parent="races", game=game)
for change in batch.changes:
    print(f"{change.module}: {change.action}")
    for finding in change.findings:
        print(f"  {finding.severity}: {finding.message} {finding.fix}")
for failure in batch.failures:
    print(f"{failure.subject}: {failure.cause} {failure.remedy}")
sys.exit(0 if batch.ok else 1)
