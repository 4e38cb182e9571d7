-- Views that QGIS opens. The first column of each identifies a feature.

CREATE TABLE level (
    code text COLLATE "C" PRIMARY KEY,
    degrees numeric NOT NULL -- exact, so that neighbours share their edges
);

INSERT INTO level VALUES
    ('c', 0.0001), ('b', 0.00025), ('a', 0.0005),
    ('1', 0.001), ('2', 0.0025), ('3', 0.005),
    ('4', 0.01), ('5', 0.025), ('6', 0.05),
    ('7', 0.1), ('8', 0.25), ('9', 0.5),
    ('A', 1), ('B', 2.5), ('C', 5),
    ('D', 10), ('E', 25), ('F', 50);

CREATE FUNCTION date_of(day integer) RETURNS date LANGUAGE sql IMMUTABLE
RETURN make_date(nullif(day, 0) / 10000, day / 100 % 100, day % 100);

CREATE FUNCTION cell_outline(degrees numeric, grid_row integer, grid_column integer)
RETURNS geometry LANGUAGE sql IMMUTABLE
RETURN ST_MakeEnvelope(grid_column * degrees - 180, grid_row * degrees - 90,
                       least((grid_column + 1) * degrees - 180, 180),
                       least((grid_row + 1) * degrees - 90, 90), 4326);

CREATE VIEW scene_footprints AS
SELECT name || '_' || level AS record, name AS scene, level, satellite, sensor,
       date_of(day) AS date, id, acquired, cloud_percent, footprint
FROM scene;

CREATE VIEW tile_footprints AS
SELECT format('%s/%s/%s/%s/%s_%s_%s_%s_%2$s_%3$s_%4$s-%9$s.tif', collection, level, grid_row,
              grid_column, satellite, sensor, to_char(day, 'FM00000000'), id, band) AS path,
       collection, level, grid_row, grid_column, satellite, sensor, date_of(day) AS date, id, band,
       role, layer, quantity, acquired, cloud_percent, valid_fraction, provisional,
       cell_outline(degrees, grid_row, grid_column)::geometry(Polygon, 4326) AS footprint
FROM tile JOIN level ON code = level;

CREATE VIEW cell_footprints AS
SELECT format('%s/%s/%s/%s', collection, level, grid_row, grid_column) AS folder,
       collection, level, grid_row, grid_column, count(*) AS tiles,
       count(DISTINCT (day, satellite, sensor, id)) AS scenes,
       date_of(min(nullif(day, 0))) AS first_date, date_of(max(day)) AS last_date,
       cell_outline(degrees, grid_row, grid_column)::geometry(Polygon, 4326) AS footprint
FROM tile JOIN level ON code = level
GROUP BY collection, level, grid_row, grid_column, degrees;
