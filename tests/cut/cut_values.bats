# tilecut's pixel values: types, resampling, nodata and masks.
load ../lib/cut

# 0.00025 degree pixels from the north-west corner of cell 8_497_1173.
ON_GRID=(crs=EPSG:4326 'affine=113.25,0.00025,0,34.5,0,-0.00025')
NOISE='random.integers(1, 120, x.shape)'

@test "every data type keeps its type, and matches gdalwarp" {
    for type in Byte UInt16 Int16 UInt32 Int32 UInt64 Int64 Float32 Float64; do
        make_raster $type.tif "np.where((x - y) % 97 < 9, 0, $NOISE)" type=$type nodata=0
        tile=$(tilecut -l 8 $type.tif)
        gdalinfo "$tile" | grep -q "Type=$type,"
        values_agree $type.tif --within 0.55 <<<"$tile"
    done
}

@test "signed bytes stay signed" {
    make_raster in.tif 'np.where(x % 2, -10, 20)' type=Int8 "${ON_GRID[0]}" \
        affine=113.250125,0.00025,0,34.5,0,-0.00025
    check 'a[5, 5] == 5' "$(tilecut in.tif)"
}

@test "a raster that lies on the grid is copied exactly, whatever the method" {
    make_raster in.tif '(2**62 + x * 1001 + y).astype("i8")' type=Int64 "${ON_GRID[@]}"
    make_raster float.tif 'random.normal(0, 1e20, x.shape)' type=Float32 "${ON_GRID[@]}"
    for method in nearest bilinear cubic average mode; do
        for source in in.tif float.tif; do
            same="band.ReadAsArray(0, 0, 200, 200) == gdal.Open('$source').ReadAsArray()"
            check "($same).all() and valid.size == 40000" "$(tilecut --force -r $method $source)"
        done
    done
}

@test "nearest, cubic and average match gdalwarp" {
    make_raster in.tif "np.where((x - y) % 97 < 9, 0, 1000 + 50 * $NOISE)" nodata=0 size=600,600
    tilecut --force -l 8 -r nearest in.tif | values_agree in.tif --within 0 --share 0.999
    tilecut --force -l 8 -r cubic in.tif | values_agree in.tif
    make_raster whole.tif "1000 + $NOISE" size=2000,2000
    tilecut -l A whole.tif | values_agree whole.tif --share 0.99
}

@test "average gives block means, and mode the commonest value" {
    make_raster in.tif 'np.array([7, 7, 7, 3])[x % 4] + 10 * (y // 4)' "${ON_GRID[@]}"
    rows='10 * np.arange(50)[:, None]'
    check "(a[500:550, 250:300] == 6 + $rows).all()" "$(tilecut -l A in.tif)"
    check "(a[500:550, 250:300] == 7 + $rows).all()" "$(tilecut -l A -r mode --force in.tif)"
}

@test "a pixel that covers more than a window holds the mean of it all" {
    make_raster in.tif 'y // 20' size=4000,4000 type=Float32 "${ON_GRID[0]}" \
        affine=113.25,0.0000125,0,34.5,0,-0.0000125
    check 'valid.tolist() == [99.5]' "$(tilecut -l F in.tif)"
}

@test "the default is average beyond two source pixels, and nearest for a palette" {
    make_raster in.tif x "${ON_GRID[@]}"
    assert_equal "$(tag "$(tilecut -l 9 in.tif)" RESAMPLING)" bilinear
    assert_equal "$(tag "$(tilecut -l A in.tif)" RESAMPLING)" average
    make_raster classes.tif '10 * (x // 7 % 3)' type=Byte
    edit_band classes.tif 1 'table = gdal.ColorTable(); table.SetColorEntry(20, (9, 99, 199)); band.SetColorTable(table)'
    check 'set(valid) == {0, 10, 20} and band.GetColorTable().GetColorEntry(20)[:3] == (9, 99, 199)' \
        "$(tilecut -r cubic classes.tif)"
}

@test "nodata has no weight in any kernel" {
    make_raster in.tif 'np.where(random.random(x.shape) < 0.3, 60000, 500)' nodata=60000
    make_raster nan.tif 'np.where(random.random(x.shape) < 0.3, np.nan, 500)' type=Float32 nodata=0
    for method in nearest bilinear cubic average mode; do
        check 'set(valid) == {500}' "$(tilecut --force -l 8 -r $method in.tif)" \
            "$(tilecut --force -l 8 -r $method nan.tif)"
    done
}

@test "a float that is nodata but for its last digits is nodata" {
    make_raster in.tif 'np.where(x < y, np.finfo("f4").min, 500)' type=Float32 nodata=-3.40282e38
    make_raster double.tif 'np.where(x < y, np.float32(-9999.9), 500)' type=Float64 nodata=-9999.9
    check 'set(valid) == {500}' "$(tilecut in.tif)" "$(tilecut double.tif)"
}

@test "a pixel is valid when its nearest source pixel is, whatever the method" {
    make_raster in.tif "np.where(random.random(x.shape) < 0.3, 0, $NOISE)" nodata=0
    for method in nearest bilinear cubic average mode; do
        tilecut -a $method -l 8 -r $method in.tif
    done >tiles
    mapfile -t tiles <tiles
    check 'len(all) == 5 and np.all([np.isnan(b) == np.isnan(a) for b in all])' "${tiles[@]}"
}

@test "a result that lands on nodata moves to the nearest other value" {
    half_off=("${ON_GRID[0]}" 'affine=113.250125,0.00025,0,34.5,0,-0.00025')
    make_raster int.tif 'np.where(x % 2, -5, 5)' type=Int16 nodata=0 "${half_off[@]}"
    check '(a[:200, 1:200] == 1).all()' "$(tilecut int.tif)"
    make_raster float.tif 'np.where(x % 2, 1, 3)' type=Float32 nodata=2 "${half_off[@]}"
    check '(abs(a[:200, 1:200] - 2) < 2e-6).all() and valid.size == 40000' "$(tilecut float.tif)"
    make_raster steps.tif 'np.where(x // 4 % 2, 1, 250)' type=Byte nodata=0 "${half_off[@]}"
    check 'valid.size == 40000 and valid.min() == 1 and valid.max() == 255' "$(tilecut -r cubic steps.tif)"
}

@test "where every value may be real, only a partly covered tile has a mask" {
    make_raster part.tif 'x % 256' type=Byte size=300,200 "${ON_GRID[@]}"
    check 'band.GetNoDataValue() is None and valid.size == 60000 and 0 in valid and 255 in valid' \
        "$(tilecut part.tif)"
    make_raster whole.tif 'x % 256' type=Byte size=1000,1000 "${ON_GRID[@]}"
    check 'band.GetMaskFlags() == gdal.GMF_ALL_VALID' "$(tilecut whole.tif)"
}

@test "a source's mask and alpha band hide its pixels" {
    make_raster masked.tif 'np.where(x < y, 9, 200)' type=Byte 'mask=x < y'
    make_raster alpha.tif '[np.where(x < y, 9, 200), np.where(x < y, 1, 0)]' co=ALPHA=YES
    for source in masked.tif alpha.tif; do
        check 'set(valid) == {9} and 20000 < valid.size < 40000' "$(tilecut -l 8 $source)"
    done
}

@test "--nodata declares fill, and each band keeps its scale and offset" {
    need_shared
    mapfile -t tiles < <(tilecut --nodata -9999 "$DATA/edge/image_missing_nodata.tif")
    check 'valid.min() > -2000 and band.GetNoDataValue() == -9999' "${tiles[@]}"
    mapfile -t tiles < <(tilecut "$DATA/edge/cog_scale.tif")
    scales='[.bands[] | .scale, .offset] | @tsv'
    assert_equal "$(for tile in "${tiles[@]}"; do gdalinfo -json "$tile"; done | jq -r "$scales" | xargs)" \
        "$(gdalinfo -json "$DATA/edge/cog_scale.tif" | jq -r "$scales" | xargs)"
}

@test "the portable code, one thread, and any layout of the source give the same bytes" {
    for type in Byte UInt16 Int16 Float32; do
        pixels="[np.where((x - y) % 97 < 20, 60, $NOISE) for _ in range(4)]"
        make_raster $type.tif "$pixels" type=$type nodata=60 size=700,400 co=PHOTOMETRIC=MINISBLACK
        tilecut -a vector $type.tif
        MALLOC_PERTURB_=245 TILE_VECTOR=none tilecut -a portable -j 1 $type.tif
    done
    make_raster masked.tif "$NOISE" type=Byte 'mask=(x - y) % 50 > 9'
    tilecut -a vector -j 5 masked.tif
    TILE_VECTOR=none tilecut -a portable masked.tif
    diff <(contents vector) <(contents portable)

    checksums() { tilecut "$@" | xargs grep -aho 'name="CHECKSUM">[0-9a-f]*'; }
    expected=$(checksums UInt16.tif)
    for layout in INTERLEAVE=BAND TILED=YES COMPRESS=LZW ENDIANNESS=BIG BIGTIFF=YES; do
        gdal_translate -q -co $layout UInt16.tif "$layout.tif"
        assert_equal "$layout $(checksums "$layout.tif")" "$layout $expected"
    done
}

@test "threads that share the cells and tiles of JPEG 2000 give the bytes of one thread" {
    make_raster plain.tif "$NOISE" size=700,600
    gdal_translate -q -co REVERSIBLE=YES -co QUALITY=100 -co BLOCKXSIZE=128 -co BLOCKYSIZE=128 \
        -co RESOLUTIONS=3 plain.tif tiled.jp2
    tilecut -a one -j 1 -l 6,8 tiled.jp2 | sed 's,.*/,,' >one.txt
    tilecut -a many -j 9 -l 6,8 tiled.jp2 | sed 's,.*/,,' >many.txt
    assert [ "$(wc -l <one.txt)" -gt 4 ]
    diff one.txt many.txt
    diff <(contents one) <(contents many)
}

@test "GDAL reads the same pixels in every compression" {
    make_raster noisy.tif 'np.where(x > y, random.normal(5000, 30, x.shape), 0)' nodata=0 size=900,700
    make_raster wild.tif 'random.integers(0, 65536, x.shape)'
    make_raster float.tif 'random.normal(0, 1, x.shape)' type=Float64
    for source in noisy.tif wild.tif float.tif; do
        mapfile -t tiles < <(for method in deflate zstd none; do
            tilecut -a $method --bbox 114.3,34.4,114.3,34.4 --compress $method $source
        done)
        check 'len(all) == 3 and np.all([np.array_equal(b, a, True) for b in all])' "${tiles[@]}"
        gdalinfo "${tiles[1]}" | grep -q COMPRESSION=ZSTD
    done
}

@test "real Landsat and Pleiades pixels match gdalwarp" {
    need_shared
    for source in "$DATA"/landsat/LT52240631988227CUB02/*_B4.TIF \
        "$DATA"/landsat/LC82320832016040LGN00/*00_band5.tif "$DATA/rpc/reunion/img_01.tif" \
        "$DATA/rpc/ventoux/left_image.tif"; do
        [[ $source != */rpc/* ]] || height=(--height 1000)
        tilecut "${height[@]}" "$source" | values_agree "$source"
    done
}
