# Each query is compiled in, as one C string.
STAT_QUERIES := $(patsubst libtile/cluster/stat/%,$(BUILD)/obj/stat/%.inc,\
	$(wildcard libtile/cluster/stat/queries/*.sql))
GENERATED += $(STAT_QUERIES)
INCLUDES += -I$(BUILD)/obj/stat

$(BUILD)/obj/stat/%.inc: libtile/cluster/stat/%
	@mkdir -p $(@D)
	sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< > $@

$(call objects_of,libtile/cluster/stat/coverage.c libtile/cluster/stat/status.c): $(STAT_QUERIES)
