need_shared
gzip -dc "$SHARED"/data/landsat/LC08_L1TP_090084_*.tar.gz >LC08_L1TP_090084.tar
# The sample has been thinned to pixels of 4 km.
export TILE_LEVEL=D
