//! Training the network: where its weights start, their gradient, and the two optimisers.

pub(super) mod adamw;
pub(super) mod full_batch;
mod gradient;
mod initial;
mod loss;
#[cfg(test)]
mod tests;

pub(super) use initial::initial;
