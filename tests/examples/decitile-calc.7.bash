gdal_create -q -if srtm.tif -ot Byte -burn 12 landcover.tif
tilecut --id landcover -l 8 landcover.tif
piped tilerun
