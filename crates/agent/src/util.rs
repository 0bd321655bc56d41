//! Two small helpers that several modules need.

/// Hexadecimal digits that nobody can guess.
pub(crate) fn random_hex() -> kit::Result<String> {
    let number = getrandom::u64().map_err(|error| kit::Kind::Failed.error(format!("no random numbers: {error}")))?;
    Ok(format!("{number:016x}"))
}

/// Locks a mutex even if it is poisoned. No panic can leave one of our values half changed.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
