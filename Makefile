# make builds build/bin/*, which run in place. See docs/development.md for the other targets.

BUILD ?= build
CFLAGS ?= -O3 -g
PACKAGES := cairo expat gdal jansson libarchive libcrypto libcurl libdeflate libisal libmicrohttpd \
	libpq libtiff-4 libxxhash libzstd uuid

# It is silent, since pkg-config may be among what a target has yet to install.
pkg_config = $(shell { pkg-config $(1); } 2>/dev/null || true)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
ifdef CI
WARNINGS += -Werror
endif
ifdef SANITIZE
CFLAGS := -O2 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

# No fused multiply-add, so that every CPU gives the same pixels.
LANGUAGE := -std=c17 -D_GNU_SOURCE -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math
INCLUDES := -Ilibtile -Ilibtile/include -Itools -Ialgorithms \
	$(patsubst -I%,-isystem %,$(call pkg_config,--cflags $(PACKAGES)))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
# With --as-needed, each program loads only the libraries that it calls.
LINK = $(CC) -fopenmp $(CFLAGS) -Wl,--as-needed $(LDFLAGS)
# Conda keeps GNU libiconv beside GDAL, and its header hides the C library's.
ICONV := $(if $(wildcard $(call pkg_config,--variable=libdir gdal)/libiconv.so),-liconv)
LIBRARIES := $(call pkg_config,--libs $(PACKAGES)) $(ICONV) -ldl -lm $(LDLIBS)

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBTILE := $(BUILD)/obj/libtile-internal.a
TOOL_NAMES := $(basename $(notdir $(wildcard tools/tile*)))
TOOLS := $(TOOL_NAMES:%=$(BUILD)/bin/%)
# What the commands have beside their main functions. The unit tests link it too.
TOOL_PARTS := $(BUILD)/obj/libtool-parts.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
# conda-forge has no scdoc, so the man pages are optional.
MANUAL := $(if $(shell command -v scdoc),$(patsubst man/%.scd,%,$(wildcard man/*.scd)))
MANUAL_PAGES := $(foreach page,$(MANUAL),$(BUILD)/share/man/man$(subst .,,$(suffix $(page)))/$(page))
SHARED_DATA := $(patsubst share/%,$(BUILD)/share/decitile/%,$(wildcard share/*))
PYTHON_PACKAGE := $(BUILD)/share/decitile/python/decitile

.PHONY: all test-programs check demo bench lint lint-files clean packages-present
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $(TOOLS) $(MANUAL_PAGES) $(SHARED_DATA) $(PYTHON_PACKAGE)
test-programs: all $(UNIT_TESTS)

# Rules that belong to one part of the tree. They add what C files include to $(GENERATED).
-include $(wildcard libtile/*/rules.mk tools/*/rules.mk algorithms/rules.mk tests/*/rules.mk)
include packaging/rules.mk

packages-present:
	@pkg-config --print-errors --exists $(PACKAGES) || \
		{ echo "On Debian, scripts/install-packages build installs what is missing." >&2; exit 1; }

$(BUILD)/obj/%.o: %.c Makefile | packages-present
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(LIBTILE): $(call objects_of,$(wildcard libtile/*/*.c))
$(TOOL_PARTS): $(call objects_of,$(filter-out %/main.c,$(wildcard tools/*/*.c)))
$(LIBTILE) $(TOOL_PARTS):
	@rm -f $@
	$(AR) qcs $@ $^
	@# From an archive, the linker would silently take either of two functions of one name.
	@$(LD) -r --whole-archive $@ -S -o $@.check && rm $@.check

$(TOOLS): $(BUILD)/bin/%: $$(call objects_of,$$(wildcard tools/%.c tools/%/main.c)) $(TOOL_PARTS) $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $$(UNIT_TEST_LIBRARIES) $(TOOL_PARTS) $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

$(MANUAL_PAGES): man/$$(@F).scd | packages-present
	@mkdir -p $(@D)
	scdoc < $< > $@

$(SHARED_DATA):
	@mkdir -p $(@D)
	ln -sfnr share/$(@F) $@

$(PYTHON_PACKAGE):
	@mkdir -p $(@D)
	ln -sfnr python/decitile $@

# These build in a second make, which sees the packages that were just installed.
SUBMAKE = $(MAKE) --no-print-directory -s $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))
export BUILD SANITIZE SCENE

check:
	@scripts/install-packages build run test
	+@$(SUBMAKE) test-programs
	@tests/run $(TESTS)

demo:
	@scripts/install-packages build run demo
	+@$(SUBMAKE) all
	@scripts/demo

bench:
	@scripts/install-packages build run test bench
	+@$(SUBMAKE) test-programs
	@tests/bench/run $(BENCHES)

lint: $(GENERATED)
	@scripts/install-packages build test lint
	+@$(SUBMAKE) lint-files

lint-files:
	@FLAGS='$(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS)' scripts/lint $(FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
