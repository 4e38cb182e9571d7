# Tar files, zip files and folders: whole, damaged and hostile.
load ../lib/common
load ../lib/scenes

# tar_with FILE PYTHON: a gzipped tar of the Gaofen product and one more member, which the code edits.
tar_with() {
    py tar_with "$1" "$WFV" "$2"
}

@test "every way of naming a scene gives the same tiles" {
    tar czf nested.tar.gz "$WFV"
    tar czf flat.TGZ -C "$WFV" .
    tar cf plain.tar "$WFV"
    tar cJf packed.tar.xz "$WFV"
    cp plain.tar inflated.tar.gz
    zip -qr 高分.zip "$WFV"
    (head -c 70000 plain.tar | gzip && tail -c +70001 plain.tar | gzip && head -c 999 /dev/zero) >members.tgz
    coarse_cut "$WFV"
    assert_same_tiles archive ./*.tar* ./*.TGZ ./*.tgz ./*.zip "$WFV"/ "$WFV/$WFV".{xml,tiff} /vsizip/高分.zip
}

@test "a tar file is read in place" {
    tar cf landsat.tar -C "$DATA/landsat" "$TM"
    head -c 3M /dev/urandom >padding && tar rf landsat.tar padding
    (ulimit -f 1000 && coarse_cut landsat.tar)
    assert_same_tiles archive "$DATA/landsat/$TM/${TM}_MTL.txt"
}

@test "a folder of many gives each product once, however they lie" {
    mkdir -p inbox/deep/er inbox/.hidden
    tar czf inbox/deep/er/gaofen.tar.gz "$WFV"
    cp "$DATA/landsat/$TM/$TM"_{B4.TIF,MTL.txt} "$DATA"/modis/MYD13A1*/*_RR_B04.TIF inbox
    cp "$DATA/landsat/$TM/${TM}_B4.TIF" inbox/deep/plain.tif
    cp inbox/deep/plain.tif inbox/.hidden/hidden.tif
    cp "$WFV/$WFV.jpg" inbox/preview.jpg
    echo notes >inbox/notes.txt && echo part >inbox/next.tar.gz.part && ln -s .. inbox/deep/loop
    for _ in first second; do
        run --separate-stderr coarse_cut -a inbox/archive inbox
        assert_success
        assert_equal "$(sed 's|.*/||; s|_[0-9]\{8\}_.*-| |' <<<"$output" | uniq | xargs)" \
            "L5_TM 4.tif AQUA_MODIS 1.tif GF1_WFV3 1.tif GF1_WFV3 2.tif GF1_WFV3 3.tif GF1_WFV3 4.tif NA_NA 1.tif"
    done
}

@test "images whose metadata is lost are not taken for plain rasters" {
    mkdir inbox && cp "$DATA/landsat/$TM/${TM}_B4.TIF" "$WFV/$WFV".{tiff,rpb} inbox
    copy_of sentinel2/"$SAFE" inbox && rm inbox/"$SAFE"/MTD_MSIL1C.xml
    run coarse_cut inbox
    assert_failure 1
    assert_line --partial "its XML file is missing"
    assert_line --partial "its MTL file is missing"
    assert_line --partial "$SAFE: holds no scene"
    assert_no_tiles
}

@test "--settle passes over what is still arriving, and an empty inbox" {
    mkdir inbox && tar czf inbox/new.tar.gz "$WFV" && mv "$WFV" inbox
    touch -d '1 hour ago' inbox/"$WFV"/*.{xml,rpb,jpg}
    run coarse_cut --settle 600 inbox inbox/new.tar.gz inbox/"$WFV/$WFV.xml"
    assert_success
    assert_output ""
    touch -d '1 hour ago' inbox/"$WFV"/*
    run coarse_cut --settle 600 inbox
    assert_equal "${#lines[@]}" 4
    mkdir empty && coarse_cut --settle 600 empty
    fails_with 1 "empty: holds no scene" coarse_cut empty
}

@test "a truncated package publishes nothing, and the next is still cut" {
    tar czf a.tar.gz "$WFV" && tar cf a.tar "$WFV" && zip -qr a.zip "$WFV"
    for package in a.tar.gz a.tar a.zip; do
        truncate -s -30000 $package
        fails_with 1 "$package: .*truncated" coarse_cut $package
    done
    : >empty.tgz
    fails_with 1 "empty.tgz: " coarse_cut empty.tgz
    assert_no_tiles
    fails_with 1 a.zip coarse_cut a.zip "$WFV"
    assert_equal "${#lines[@]}" 4
}

@test "a failed gzip or zip checksum publishes nothing" {
    tar czf a.tar.gz "$WFV" && flip_byte a.tar.gz $(($(stat -c %s a.tar.gz) - 6))
    fails_with 1 "a.tar.gz: its gzip checksum fails" coarse_cut a.tar.gz
    zip -q0 a.zip "$WFV/$WFV".{tiff,xml,rpb} && flip_byte a.zip 40000
    fails_with 1 "a.zip: .*CRC" coarse_cut a.zip
    assert_no_tiles
}

@test "a provider's failed checksum publishes nothing" {
    copy_of landsat/"$TM" && (cd "$TM" && md5sum ./*.TIF >"${TM}_MD5.txt")
    tilecut -n -l F "$TM"
    echo >>"$TM/${TM}_B3.TIF"
    fails_with 1 "${TM}_B3.TIF: its MD5 checksum" coarse_cut "$TM"
    copy_of sentinel2/"$SAFE" && flip_byte "$SAFE"/GRANULE/*/IMG_DATA/*B10.jp2 500000
    run coarse_cut "$SAFE"
    assert_failure 1
    assert_line --partial "B10.jp2: its SHA3-256 checksum"
    assert_no_tiles
}

@test "a member that leads outside, or is no file, is refused" {
    while IFS='|' read -r edit message; do
        tar_with hostile.tgz "$edit"
        fails_with 1 "hostile.tgz: .*$message" coarse_cut hostile.tgz
    done <<END
member.name = "../../../../escaped"|leads outside
member.name = "$PWD/escaped"|leads outside
member.type, member.linkname = tarfile.SYMTYPE, "$PWD"|is a link
member.type, member.linkname = tarfile.LNKTYPE, "$WFV/$WFV.xml"|is a link
member.type = tarfile.FIFOTYPE|is a link or a device
member.name = "$WFV/$WFV.xml"|twice
member.name = "a/" * 40 + "b"|limit of 32 folders
END
    ln -s "$WFV" link && zip -qy link.zip link
    fails_with 1 "link.zip: member link is a link" coarse_cut link.zip
    prints_nothing find . -name escaped
    assert_no_tiles
}

@test "endless inflation is refused before it is written" {
    truncate -s 3G zeros && tar cSzf sparse.tgz zeros
    fails_with 1 "sparse.tgz: inflates past the limit" coarse_cut sparse.tgz
    head -c 1M /dev/zero >lying.tif && zip -q lying.zip lying.tif
    # The size in the header and in the directory, 0x100000, becomes 0x100.
    LC_ALL=C sed -i 's/\x00\x00\x10\x00\x09\x00/\x00\x01\x00\x00\x09\x00/g' lying.zip
    # Newer libarchive notices first.
    fails_with 1 "lying.tif inflates past its stated size|larger than the declared entry size" coarse_cut lying.zip
    mkdir many && (cd many && seq 10001 | xargs touch) && tar czf many.tgz many
    fails_with 1 "limit of 10000 members" coarse_cut many.tgz
}

@test "a package that cannot be unpacked for want of room gives one line, and leaves nothing" {
    tar czf a.tar.gz "$WFV"
    cramped_cut() (ulimit -f 50 && coarse_cut "$@")
    fails_with 1 "a.tar.gz: cannot unpack .*: File too large" cramped_cut a.tar.gz
    prints_nothing find archive/.work -type f
}

@test "what is no scene gives one line" {
    echo notes >notes.txt && zip -q notes.zip notes.txt && tar czf outer.tgz notes.zip && mkfifo pipe.tif
    fails_with 1 "notes.zip: holds no scene" coarse_cut notes.zip
    fails_with 1 "package within a package" coarse_cut outer.tgz
    fails_with 1 "notes.txt: cannot be opened as a raster" coarse_cut notes.txt
    fails_with 1 "pipe.tif: is not a regular file" coarse_cut pipe.tif
    fails_with 1 "absent.tgz: No such file" coarse_cut absent.tgz
}

# many_packages N: inbox/1.tar.gz and on, each a scene of its own.
many_packages() {
    mkdir inbox
    for id in $(seq "$1"); do
        set_xml "$WFV/$WFV.xml" ProductID "$id"
        tar czf "inbox/$id.tar.gz" "$WFV"
    done
}

@test "packages that are unpacked ahead give the output, errors and tiles of one at a time" {
    many_packages 7
    truncate -s -3000 inbox/2.tar.gz
    cp inbox/3.tar.gz inbox/3b.tar.gz
    rm inbox/5.tar.gz && tar cf inbox/5.tar "$WFV" && rm inbox/7.tar.gz
    : >inbox/6b.zip
    for jobs in 1 3; do
        run -1 coarse_cut -j $jobs inbox
        mv archive "archive$jobs" && echo "$output" >"output$jobs"
    done
    assert_equal "$(grep -c '\.tif$' output1)" 24
    diff output1 output3
    diff -r -x '.*' -x archive.ini archive1 archive3
    prints_nothing ls archive3/.work
}

@test "nothing of one package shows through the zeros and holes of a later one" {
    py rasters_with_zeros
    mkdir inbox
    for name in a b c d e; do
        tar cSzf "inbox/$name.tar.gz" "$name".{bil,hdr}
    done
    tilecut -j 1 -l F -a expected inbox >/dev/null
    run -0 tilecut -j 2 -l F inbox
    assert_equal "${#lines[@]}" 5
    diff -r -x '.*' -x archive.ini expected archive
}

@test "a package is cut without waiting for the next line of input" {
    many_packages 1
    coproc coarse_cut -j 4
    cutter=$COPROC_PID
    echo inbox/1.tar.gz >&"${COPROC[1]}"
    read -r -t 60 tile <&"${COPROC[0]}"
    assert [ -f "$tile" ]
    input=${COPROC[1]}
    exec {input}>&-
    wait "$cutter"
}

@test "a package that changes after it was unpacked ahead is unpacked again" {
    many_packages 3
    mv inbox/3.tar.gz later.tar.gz
    # The cutter cannot get past its first package while its output is full.
    py cut_with_full_pipe 'until compgen -G "archive/.work/*/package-2/*/*.xml"; do sleep 0.02; done
        mv later.tar.gz inbox/2.tar.gz' -j 2 -l D --height 0 inbox >tiles
    coarse_cut -j 1 inbox | diff tiles -
}

@test "packages are not unpacked ahead on a disk that has room for only one" {
    many_packages 3
    coarse_cut -a expected inbox >/dev/null
    mkdir disk
    kilobytes=$(($(du -sk expected | cut -f 1) + $(du -sk "$WFV" | cut -f 1) * 3 / 2))
    run -0 unshare --map-root-user --mount bash -c \
        "mount -t tmpfs -o size=${kilobytes}k none disk && tilecut -j 4 -a disk -l D --height 0 inbox"
    assert_equal "${#lines[@]}" 12
}
