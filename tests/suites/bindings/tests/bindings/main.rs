//! Generated code, used as a program would use it.

#[path = "../../build/arbitrary.rs"]
mod arbitrary;
mod builders;
mod cases;
mod constraints;
mod corpus;
mod dialects;
mod drift;
mod exact;
mod filling;
mod hostile;
mod instances;
mod judge;
mod mock;
mod outputs;
mod places;
mod properties;
mod setters;
mod shop;
mod traits;
mod unified;
