//! Why a function scored as it did.
