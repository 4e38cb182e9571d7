-- The node named $1, with its workers, jobs, latest failures and recent history.
SELECT row_to_json(shown) FROM (
    SELECT summary.*, cpu_speed, memory_speed, disk_speed, faults, utc_text(tested) AS tested,
           test_verdict, up_seconds / nullif(up_seconds + down_seconds, 0) AS availability,

           array_to_json(ARRAY(
               SELECT job FROM (SELECT "order", collection, subject, seconds, predicted_seconds, is_copy
                                FROM job_summary WHERE job_summary.node = $1
                                ORDER BY attempt LIMIT 500) AS job)) AS running,

           array_to_json(ARRAY(
               SELECT failure FROM (
                   SELECT order_id AS "order", collection, subject, utc_text(ended) AS time,
                          right(log, 2000) AS log
                   FROM (SELECT * FROM ended_job WHERE state = 'failed'
                         ORDER BY ended DESC LIMIT 10000) AS latest
                   JOIN lane ON lane.id = latest.lane WHERE latest.node = node.id
                   ORDER BY ended DESC LIMIT 10) AS failure)) AS failures,

           array_to_json(ARRAY(
               SELECT point FROM (
                   SELECT utc_text(taken) AS time, jobs, load AS cpu_load, free_memory_bytes,
                          disk_read_rate, disk_write_rate, network_in_rate, network_out_rate
                   FROM sample WHERE sample.node = node.id ORDER BY taken DESC LIMIT 720) AS point
               ORDER BY time)) AS history
    FROM node JOIN node_summary AS summary USING (name) WHERE name = $1) AS shown
