// The status in Prometheus's text format. tilestat(1) lists the metrics.
#ifndef CLUSTER_STAT_METRICS_H
#define CLUSTER_STAT_METRICS_H

#include <stdio.h>

#include "cluster/stat/question.h"

// The caller checks the stream for errors.
void metrics_print(const json_t *status, FILE *stream);

Reply *serve_metrics(const Question *question);

#endif
