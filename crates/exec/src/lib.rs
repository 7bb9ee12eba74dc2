//! The interpreter, its checked memory, and the models of inputs and of the C library.
