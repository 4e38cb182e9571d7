tileremove(1)

# NAME

tileremove - remove tiles to free space, or withdraw a bad scene

# SYNOPSIS

*tileremove* [*-n*] [*--force*] [_TILE_]...

*tileremove* [*-n*] *--withdraw* [_TILE_]...

*tileremove* *--readmit* _SCENE_...

*tileremove* *--list*

# DESCRIPTION

Removes the tiles, and their entries in the catalogue if the archive has one. With
no operand it reads paths on standard input. It prints nothing, and a tile that is
gone already is no error. It is safe beside running jobs. If it is killed, run it
again.

What was made from the tiles stays valid. A product that is removed is made again
when it is asked for.

## Expiring cut tiles

To save space, you can remove old scenes' cut tiles and keep their products. This is
called expiring them. It needs *--force*, since only the package can bring them back.

Each tile's header is kept, in a file of a few kB, so composites and series still count
the scene as a member. They then need its products, such as its NDVI, so keep those. If
one is missing, the stack fails rather than leave the scene out.

Products of expired tiles cannot be remade after new gains or a new revision. Running
*tilecut*(1) on the package brings the tiles back. To prevent that, move the package out
of the inbox.

Do not expire ancillary data, such as the DEM: the products that used it become stale.

## Withdrawing a scene

*--withdraw* removes each tile's whole scene, at all levels, and all that was made
from it: its products, the stacks that held it, and whatever used it as ancillary
data. The next run makes those stacks from the other scenes. *tilecut* skips the
scene, even with its *--force*, until it is readmitted. This is recorded
in the archive, so it holds even if the catalogue is rebuilt.

If a file that may have been made from the scene cannot be read, the withdrawal
fails and names it. Restore or delete that file, and run it again.

Where an input was not kept, as after *tilerun --lean*, the product goes if that input
can have used the scene: in its period, its time margin or its baseline, or as ancillary
data. Ancillary data of any date counts unless the product is known to be up to date,
since a nearer date may have come later. Only the product's algorithm can tell this, so
it must be installed.

# OPTIONS

*-n*, *--dry-run*
	Print the paths that would go, and remove nothing.

*--force*
	Remove cut tiles too.

*--withdraw*
	See above. A tile may be one of the scene's products.

*--readmit*
	Let *tilecut* cut these scenes again. A _SCENE_ is the start of its tiles'
	names, as *--list* prints it.

*--list*
	Print the scenes that are withdrawn.

*-a*, *--archive* _DIR_
	The archive. By default it is the one that the first tile lies in, else
	$TILE_ARCHIVE, else ./archive. One run serves one archive.

*-c*, *--catalog* _URL_
	The catalogue, as for *tileindex*(1).

# EXIT STATUS

0 if all were removed, 1 if some were not, and 2 for wrong usage.

# EXAMPLES

Keep only the NDVI of the years up to 2020:

```
tilefind --to 2020 | tilerun ndvi | tileindex
tilefind --to 2020 | tileremove --force
```

Withdraw a scene that was placed wrongly:

```
tilefind --product ndvi --limit 1 | tileremove --withdraw
tileremove --list
```

# SEE ALSO

*tilefind*(1), *tileindex*(1), *tile*(5)
