"""Names the files that tourney keeps in the folder of a run, a league or a tuning."""

DATABASE = "run.sqlite"
LEAGUE_DATABASE = "league.sqlite"
LEAGUE_CONFIG = "league.yaml"
TUNING = "tuning.json"
GENERATIONS = "generations.jsonl"
LOCK = "writer.lock"
ADDING_LOCK = "adding.lock"
SITE_LOCK = ".site.lock"
SERVING_LOCK = ".serving.lock"
SITE_KEY = "site.key"
ADDRESSES = "addresses.csv"
OPEN_SEED = ".open-seed"
SERVED_SITE = ".site"
UPLOADS = ".uploads"
UNPACKED = ".unpacked"

LOCAL_FILES = (SITE_KEY, ADDRESSES, OPEN_SEED, LOCK, ADDING_LOCK, SITE_LOCK, SERVING_LOCK)
"""A league's secrets and locks, which stay on its machine."""
LOCAL_FOLDERS = (SERVED_SITE, UPLOADS, UNPACKED)
