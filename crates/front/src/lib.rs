//! From C source to objectives, probes and chaski IR, through clang.
