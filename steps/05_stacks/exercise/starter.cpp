// Takes the place of two member functions in src/weft/stack/slab.cpp. The exercise's README says
// what each must do, and what you have to work with.

Result<Slab*> Slab::map(std::size_t size) {
  // TODO: a mapping, and a Slab that describes it.
  return Error{ENOSYS};
}

Result<Stack*> Slab::take() {
  // TODO: one of this slab's stacks, with its guard.
  return Error{ENOSYS};
}
