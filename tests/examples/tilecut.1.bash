empty_archive
mkdir downloads /data/inbox
cp GF1_WFV1_*.tar.gz downloads
cp GF1_WFV1_*.tar.gz scene.tar.gz
mv "$(scene GF1_WFV3_E113.3_N34.3_20240523_L1A0000000002)" /data/inbox
touch -d '1 hour ago' /data/inbox/*
gdal_create -q -if srtm.tif -bands 4 -ot Float32 -burn 0.2 reflectance.tif
