/* The loops of numpy_graphs.py. This file checks their arguments; edges.h holds the loops. */
#include "../kernels/arguments.h"
#include "edges.h"

static Network take_network(Arguments *args, PyObject *given) {
    Network network = {0};
    Index n_targets;
    double n_nodes = float_field(args, given, "n_nodes");
    network.sources = take_field(args, given, "sources", I32, READ_ONLY, &network.n_edges);
    network.targets = take_field(args, given, "targets", I32, READ_ONLY, &n_targets);
    require(args, 0 < n_nodes && n_nodes <= INT32_MAX, "number of nodes");
    require(args, n_targets == network.n_edges && n_targets <= INT32_MAX, "number of edges");
    if (args->failed) return network;
    network.n_nodes = (Index)n_nodes;
    require(args, all_states(network.sources, n_targets, network.n_nodes), "source of an edge");
    require(args, all_states(network.targets, n_targets, network.n_nodes), "target of an edge");
    return network;
}

/* An array that must have `width` items for each of `count` nodes or edges. */
static void *take_sized(Arguments *args, PyObject *array, ItemType type, Access access, Index count, Index width) {
    Index length;
    void *items = take(args, array, type, access, &length);
    require(args, length % width == 0 && length / width == count, "size of an array");
    return items;
}

static PyObject *order(PyObject *module, PyObject *arguments) {
    PyObject *given, *places_array;
    if (!PyArg_ParseTuple(arguments, "OO", &given, &places_array)) return NULL;
    Arguments args = {0};
    Network network = take_network(&args, given);
    int32_t *places = take_sized(&args, places_array, I32, WRITABLE, network.n_edges, 1);
    require(&args, network.n_nodes < (PY_SSIZE_T_MAX / 4 - network.n_edges) / 2, "number of nodes");
    int32_t *room = allocate(&args, 2 * network.n_nodes + network.n_edges, sizeof(int32_t));
    if (args.failed) return release(&args, NULL);

    Index count;
    Py_BEGIN_ALLOW_THREADS
    count = order_edges(&network, places, room);
    Py_END_ALLOW_THREADS
    PyMem_Free(room);
    return release(&args, PyLong_FromSsize_t(count));
}

static PyObject *sweep(PyObject *module, PyObject *arguments) {
    PyObject *given, *logs_array, *bounds_array;
    double error;
    if (!PyArg_ParseTuple(arguments, "OOdO", &given, &logs_array, &error, &bounds_array)) return NULL;
    Arguments args = {0};
    Network network = take_network(&args, given);
    const double *logs = take_sized(&args, logs_array, F64, READ_ONLY, network.n_edges, 1);
    double *bounds = take_sized(&args, bounds_array, F64, WRITABLE, network.n_nodes, 2);
    if (args.failed) return release(&args, NULL);

    Py_BEGIN_ALLOW_THREADS
    sweep_edges(network, logs, error, bounds);
    Py_END_ALLOW_THREADS
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *walk(PyObject *module, PyObject *arguments) {
    PyObject *given, *logs_array, *bounds_array, *reached_array, *kept_array;
    double error;
    if (!PyArg_ParseTuple(arguments, "OOdOOO", &given, &logs_array, &error, &bounds_array, &reached_array, &kept_array))
        return NULL;
    Arguments args = {0};
    Network network = take_network(&args, given);
    const double *logs = take_sized(&args, logs_array, F64, READ_ONLY, network.n_edges, 1);
    const double *bounds = take_sized(&args, bounds_array, F64, READ_ONLY, network.n_nodes, 2);
    char *reached = take_sized(&args, reached_array, FLAGS, WRITABLE, network.n_nodes, 1);
    char *kept = take_sized(&args, kept_array, FLAGS, WRITABLE, network.n_edges, 1);
    if (args.failed) return release(&args, NULL);

    Py_BEGIN_ALLOW_THREADS
    walk_edges(network, logs, error, bounds, reached, kept);
    Py_END_ALLOW_THREADS
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *add_up(PyObject *module, PyObject *arguments) {
    PyObject *given, *weights_array, *onward_array;
    if (!PyArg_ParseTuple(arguments, "OOO", &given, &weights_array, &onward_array)) return NULL;
    Arguments args = {0};
    Network network = take_network(&args, given);
    const double *weights = take_sized(&args, weights_array, F64, READ_ONLY, network.n_edges, 2);
    double *onward = take_sized(&args, onward_array, F64, WRITABLE, network.n_nodes, 2);
    if (args.failed) return release(&args, NULL);

    Py_BEGIN_ALLOW_THREADS
    add_up_edges(network, weights, onward);
    Py_END_ALLOW_THREADS
    return release(&args, Py_NewRef(Py_None));
}

static PyMethodDef methods[] = {
    {"order", order, METH_VARARGS, NULL},
    {"sweep", sweep, METH_VARARGS, NULL},
    {"walk", walk, METH_VARARGS, NULL},
    {"add_up", add_up, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

MODULE(c_graphs, methods)
