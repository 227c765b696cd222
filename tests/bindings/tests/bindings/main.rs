//! Generated code, used as a program would use it.

mod cases;
mod corpus;
mod hostile;
mod instances;
mod judge;
mod mock;
mod places;
mod properties;
mod setters;
mod traits;
