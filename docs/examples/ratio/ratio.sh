#!/bin/sh
# gdal_calc.py sees stored values. Both layers have the same scale, which cancels.
exec gdal_calc.py --quiet -A "$1" -B "$2" --outfile "$3" \
    --type Float32 --NoDataValue -1 --calc 'where(B > 0, A / maximum(B, 1), -1)'
