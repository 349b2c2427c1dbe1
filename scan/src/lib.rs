//! Scans C and C++ source trees.
#![deny(unsafe_code, missing_docs)]

pub mod explain;
