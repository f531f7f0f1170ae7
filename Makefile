# A target that needs .venv first sets it up from the lock. docs/findings.md says what the results mean.
ifeq ($(OS),Windows_NT)
PYTHON = .venv/Scripts/python
else
PYTHON = .venv/bin/python
endif
# The Python from which the environments are made.
BASE_PYTHON ?= python3
EVALUATE = $(PYTHON) -m war_gym.evaluate --seed 1
# By default a file with few tests runs last, and the slowest is such a file.
PYTEST = -m pytest -q -n 2 --dist loadfile --no-loadscope-reorder
STRONG = CounterFree Counter Champion
SIMPLE = PPO-SMF RuleOfThumb HighFirst

CHECKS = test lint manual soak stock
AGENTS = train agents apprentice recall-agents
STUDIES = results seeds forecast knowledge best-response findings example-search piles recall intervals odds exact planner pictures
.PHONY: $(CHECKS) $(AGENTS) $(STUDIES) wheel browser memax oldest lock
$(CHECKS) $(STUDIES): .venv/with-all
$(AGENTS): .venv/with-train

# Python compiles each module at its first import, which is quicker than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE
.venv/with-%: pyproject.toml requirements.lock
	$(BASE_PYTHON) -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile --constraint requirements.lock -e ".[$*]"
	touch $@

train:
	$(PYTHON) train/ppo.py --opponent SMF

test:
	$(PYTHON) $(PYTEST)

lint:
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy

manual:
	$(PYTHON) -m mkdocs build --strict

# The tests of the web page skip without a browser. On Debian, as root, this installs one.
browser:
	command -v chromium || command -v google-chrome || \
		{ apt-get update -qq && apt-get install -qq --no-install-recommends chromium > /dev/null; }

# The manual plugs in a memory from memax, which is no dependency. Its test skips without it.
memax: .venv/with-all
	$(PYTHON) -m pip install --quiet --no-compile --constraint requirements.lock memax==0.1.1 beartype==0.23.1

pictures:
	$(PYTHON) -m results.studies.screenshot
	$(PYTHON) -m war_gym.watch --players Champion SMF --game 2 --out results/game.gif

wheel:
	sh .ci/check-wheel $(BASE_PYTHON)

soak:
	NUMBA_BOUNDSCHECK=1 $(PYTHON) tests/soak.py 1000000000

stock:
	$(PYTHON) -m pytest -q -m stock

oldest:
	$(BASE_PYTHON) -m venv --clear .venv-oldest
	grep -oE '"[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' > .venv-oldest/pins.txt
	.venv-oldest/bin/python -m pip install --quiet --constraint .venv-oldest/pins.txt -e ".[all]"
	.venv-oldest/bin/python $(PYTEST)

# Later versions of these two refuse some of the Pythons that the README admits.
lock:
	$(BASE_PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/python -m pip install --quiet torch==2.13.0 "pymdown-extensions<13" "networkx!=3.6.1" ".[all]"
	.venv-lock/bin/python -m pip freeze --all --exclude war-gym --exclude pip | sed 's/+.*//' > requirements.lock

agents:
	$(PYTHON) train/ppo.py --opponent SMF --out runs/PPO-SMF
	$(PYTHON) train/selfplay.py --opponent all Random Random Random --past 2 --observation lookahead --parts regrets best meets war_ahead beats ties --steps 6000000 --checkpoint-every 500000 --rollout 32 --batch-size 1024 --out runs/Champion
	for agent in PPO-SMF Champion; do \
		cp runs/$$agent/card.json runs/$$agent/weights.safetensors runs/$$agent/curve.csv agents/$$agent; \
	done

results:
	$(EVALUATE) --players $(STRONG) $(SIMPLE) all --games 3000 --csv results/against-nine.csv
	$(EVALUATE) --players $(STRONG) --opponents Casual LowFirst --games 1000 --csv results/never-met.csv
	$(EVALUATE) --players RuleOfThumb HighFirst --opponents Casual --games 3000 --csv results/thumb-casual.csv
	for players in 3 4; do \
		$(EVALUATE) --players Champion RuleOfThumb all --num-players $$players --games 1200 --csv results/champion-$$players.csv || exit; \
	done
	$(EVALUATE) --tournament --players $(STRONG) $(SIMPLE) all --games 200 --json results/tournament.json --plot results/tournament.png
	$(PYTHON) -m results.studies.portrait

# One more player on the same deals, as in: make against-nine-Apprentice findings
against-nine-%: .venv/with-all
	$(EVALUATE) --players $* --games 3000 --csv results/$@.csv

apprentice:
	$(PYTHON) train/imitate.py --steps 8000000 --checkpoint-every 1000000 --test-games 2000 --out runs/Apprentice
	cp runs/Apprentice/card.json runs/Apprentice/weights.safetensors runs/Apprentice/curve.csv agents/Apprentice

never-met-%: .venv/with-all
	$(EVALUATE) --players $* --opponents Casual LowFirst --games 1000 --csv results/$@.csv

seeds:
	$(PYTHON) train/ppo.py --opponent SMF --seeds 3 --checkpoint-every 65536 --out runs/seeds/ppo-SMF
	$(PYTHON) train/ppo.py --opponent SML --seeds 3 --checkpoint-every 65536 --out runs/seeds/ppo-SML
	$(PYTHON) train/dqn.py --opponent SMF --seeds 3 --checkpoint-every 65536 --out runs/seeds/dqn-SMF
	$(PYTHON) -m results.studies.sweeps runs/seeds

TABLE = piles pile_sizes deck_sizes round last_pick_ups
ABLATE = $(PYTHON) train/ppo.py --opponent SMF --seeds 3 --checkpoint-every 65536
forecast:
	$(ABLATE) --parts $(TABLE) --out runs/forecast/table
	$(ABLATE) --parts $(TABLE) decks strengths unseen habits --out runs/forecast/no-forecast
	$(ABLATE) --parts beats ties --out runs/forecast/beats-ties
	$(ABLATE) --out runs/forecast/whole
	$(PYTHON) -m results.studies.sweeps runs/forecast

knowledge:
	for env in War-v0 WarFree-v0; do for view in table memory full; do \
		$(PYTHON) train/ppo.py --env $$env --observation $$view --steps 5000000 --seeds 3 --out runs/knowledge/$$env-$$view || exit; \
	done; done
	$(PYTHON) -m results.studies.sweeps runs/knowledge

best-response:
	$(PYTHON) train/ppo.py --opponent Champion --observation lookahead --steps 6000000 --checkpoint-every 1000000 --rollout 32 --batch-size 1024 --out runs/BestResponse
	$(EVALUATE) --players runs/BestResponse --opponents Champion --games 2000 --json results/best-response.json

findings:
	$(PYTHON) -m results.studies.findings

example-search:
	$(EVALUATE) --players agents/search.py:best_on_guesses --opponents Random --games 1000 --csv results/example-search.csv

piles:
	$(PYTHON) -m results.studies.piles

recall-agents: recall-Easy recall-Medium recall-Hard
	$(PYTHON) -m results.studies.adaptation

# Naming an opponent again draws it more often. Those that put the loser's card first are the hardest on Easy.
recall-Easy: TRAIN = $(PYTHON) train/recurrent.py --track open --target-weight 0 --prediction-weight 0 --standardise 0 --gae-lambda 0.7 --entropy 0.005 --checkpoint-every 3000000 --env WarRecallEasy-v0 --opponent all all all all SML IML RSMF RIMF Random Random Random Random Random Random Random Random Random Random Random Random Random Random Random Random --width 128 --num-envs 1024 --rollout 8 --steps 30000000 --test-games 50000 --out runs/Recall-Easy
recall-Medium: TRAIN = $(PYTHON) train/recurrent.py --track open --target-weight 0 --prediction-weight 0 --standardise 0 --gae-lambda 0.7 --entropy 0.005 --checkpoint-every 3000000 --env WarRecallMedium-v0 --opponent all Random Random Random Random --num-envs 512 --rollout 16 --steps 15000000 --test-games 4000 --out runs/Recall-Medium
recall-Hard: TRAIN = $(PYTHON) train/recurrent.py --track open --target-weight 0 --prediction-weight 0 --standardise 0 --gae-lambda 0.7 --entropy 0.005 --checkpoint-every 3000000 --env WarRecallHard-v0 --opponent all Random Random Random Random --rollout 16 --steps 12000000 --test-games 1000 --out runs/Recall-Hard
recall-%: .venv/with-train
	$(TRAIN)
	rm agents/Recall-$*/*
	cp runs/Recall-$*/card.json runs/Recall-$*/model.onnx runs/Recall-$*/curve.csv agents/Recall-$*

recall:
	$(PYTHON) -m results.studies.recall
	$(PYTHON) -m results.studies.trials

intervals:
	$(PYTHON) -m results.studies.intervals

odds:
	$(PYTHON) -m results.studies.odds

exact:
	$(PYTHON) -m results.studies.exact

planner:
	$(PYTHON) -m results.studies.planner
