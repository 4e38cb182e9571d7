# The module that reads vector files. It links GDAL, so that the tools which load it need not.
REGION_MODULE := $(BUILD)/lib/decitile/region.so

all: $(REGION_MODULE)

$(REGION_MODULE): $(call objects_of,$(wildcard libtile/region/module/*.c)) $(LIBTILE)
	@mkdir -p $(@D) $(BUILD)/share/decitile
	$(LINK) -shared $^ $(LIBRARIES) -o $@
