//! The assistant's characters, and which one is speaking.
