# Installing and packaging. PREFIX and DESTDIR reach the scripts through the environment, as make
# passes them, so they may hold any character.

DISTRIBUTION := decitile-$(PUBLIC_VERSION)

.PHONY: install uninstall dist deb conda-package release-check

install: all
	@packaging/install

uninstall:
	@packaging/install --undo

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(DISTRIBUTION)/ -o $(BUILD)/$(DISTRIBUTION).tar.gz HEAD

deb: all
	@packaging/make-deb $(PUBLIC_VERSION)

conda-package:
	rattler-build build --recipe packaging/conda/recipe.yaml --channel conda-forge --output-dir $(BUILD)/channel

release-check:
	@scripts/install-packages build run test
	@SUITE_SECONDS=7200 tests/run tests/release/from_scratch.bats
