# Installing and packaging. PREFIX and DESTDIR reach the scripts through the environment, as make
# passes them, so they may hold any character.

DISTRIBUTION := decitile-$(PUBLIC_VERSION)

.PHONY: install uninstall dist deb release-check

install: all
	@packaging/install

uninstall:
	@packaging/install --undo

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(DISTRIBUTION)/ -o $(BUILD)/$(DISTRIBUTION).tar.gz HEAD

deb: all
	@packaging/make-deb $(PUBLIC_VERSION)

release-check:
	@scripts/install-packages build run test
	@tests/run tests/release/from_scratch.bats
