//! Tests on small repositories that they build themselves.

mod advisories;
mod changes;
mod fixes;
mod mining;
mod plumbing;
mod project;
mod record;
