//! The libFuzzer program that `fuzz/run` builds.
#![no_main]
#![allow(clippy::disallowed_methods, reason = "this is an entry point")]

use std::sync::LazyLock;

static TARGET: LazyLock<fuzz::Target> =
    LazyLock::new(|| fuzz::target(&std::env::var("FUZZ_TARGET").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
