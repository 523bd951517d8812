# The browser side. Only these targets need Node.js; the files in web/ are served as they are.

.PHONY: web-check web-format test-browser lock-browser

web/node_modules/.package-lock.json: web/package-lock.json
	cd web && npm ci --ignore-scripts

web-check: web/node_modules/.package-lock.json  ## Lint, type-check and unit-test web/, and hold it to its size budget
	cd web && npm run --silent lint && npm run --silent types && npm run --silent test && npm run --silent size

web-format: web/node_modules/.package-lock.json  ## Format web/
	cd web && npm run --silent format

.venv/.browser-ready: requirements/browser.txt | $(VENV_READY)
	$(BIN)/python -m pip install --quiet -r $<
	@touch $@

test-browser: .venv/.browser-ready web/node_modules/.package-lock.json  ## Run the tests in Firefox and Chromium
	$(BIN)/pytest -q tests/browser $(ARGS)

lock: lock-browser

lock-browser: $(UV)
	$(COMPILE) --python-version 3.11 --python-platform linux requirements/browser.in \
		-c requirements/dev.txt -o requirements/browser.txt
