//! Another Rust library, with a runtime of its own.

#[unsafe(no_mangle)]
pub extern "C" fn other_library_digits(number: u32) -> usize {
    number.to_string().len()
}
