//! Bit-vector terms and the chain of solvers that answers queries about them.
