need_shared
empty_archive
ln -s "$SHARED/data/landsat/LT52240631988227CUB02" .
