//! Tests on small repositories that they build themselves.

mod plumbing;
mod project;
