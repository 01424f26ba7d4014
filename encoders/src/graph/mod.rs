//! Graal's encoded graphs and snippet libraries.
