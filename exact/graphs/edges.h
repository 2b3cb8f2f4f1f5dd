/* The loops of numpy_graphs.py, which describes them. */
#pragma once
#include "../sums/wide_floats.h"

typedef struct {
    Index n_nodes, n_edges;
    const int32_t *sources, *targets;
} Network;

/* Kahn's algorithm. `room` holds a number for each edge and two for each node. */
static Index order_edges(const Network *network, int32_t *places, int32_t *room) {
    int32_t *first = room, *waiting = first + network->n_nodes, *next = waiting + network->n_nodes;
    for (Index node = 0; node < network->n_nodes; node++) first[node] = -1, waiting[node] = 0;
    for (Index edge = network->n_edges - 1; edge >= 0; edge--) { /* each node's edges, as a linked list */
        next[edge] = first[network->sources[edge]];
        first[network->sources[edge]] = (int32_t)edge;
        waiting[network->targets[edge]]++;
    }
    Index count = 0;
    for (Index node = 0; node < network->n_nodes; node++)
        if (!waiting[node])
            for (int32_t edge = first[node]; edge >= 0; edge = next[edge]) places[count++] = edge;
    for (Index done = 0; done < count; done++) {
        int32_t node = network->targets[places[done]];
        if (!--waiting[node])
            for (int32_t edge = first[node]; edge >= 0; edge = next[edge]) places[count++] = edge;
    }
    return count;
}

/* `lesser` and `greater` give their second argument if either is NaN, which here stands for an impossible way. */

INLINE double lower_through(double log, double onward, double error, double cap) {
    double sum = lesser(cap, log - error * (fabs(log) + 1)) + onward;
    return sum - error * fabs(sum);
}

INLINE double upper_through(double log, double onward, double error, double cap) {
    double sum = greater(-cap, log + error * (fabs(log) + 1)) + onward;
    return sum + error * fabs(sum);
}

VECTORISED static void sweep_edges(const Network network, const double *logs, double error, double *bounds) {
    double cap = error ? CAP : INFINITY;
    for (Index edge = network.n_edges - 1; edge >= 0;) {
        Index node = network.sources[edge];
        double lower = bounds[2 * node], upper = bounds[2 * node + 1];
        for (; edge >= 0 && network.sources[edge] == node; edge--) {
            const double *onward = bounds + 2 * (Index)network.targets[edge];
            lower = greater(lower_through(logs[edge], onward[0], error, cap), lower);
            upper = greater(upper_through(logs[edge], onward[1], error, cap), upper);
        }
        bounds[2 * node] = lower;
        bounds[2 * node + 1] = upper;
    }
}

static void walk_edges(const Network network, const double *logs, double error, const double *bounds, char *reached,
                       char *kept) {
    double cap = error ? CAP : INFINITY;
    for (Index edge = 0; edge < network.n_edges; edge++) {
        Index node = network.sources[edge];
        if (!reached[node]) continue;
        Index target = network.targets[edge];
        if (upper_through(logs[edge], bounds[2 * target + 1], error, cap) >= bounds[2 * node])
            kept[edge] = reached[target] = 1;
    }
}

static void add_up_edges(const Network network, const double *weights, double *onward) {
    const double *exponents = onward + network.n_nodes;
    for (Index edge = network.n_edges - 1; edge >= 0; edge--) {
        Index node = network.sources[edge], target = network.targets[edge];
        double exponent = weights[network.n_edges + edge] + exponents[target], top = greater(exponent, exponents[node]);
        double term = weights[edge] * onward[target] * power_of_two(exponent - top, DROPPED);
        put(onward, network.n_nodes, node, term + onward[node] * power_of_two(exponents[node] - top, DROPPED), top);
    }
}
