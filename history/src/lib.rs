//! A git repository as changes to functions.
#![deny(unsafe_code, missing_docs)]
