//! Small local models: fetching them, embedding and reranking.
