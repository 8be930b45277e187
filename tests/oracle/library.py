"""What the interpreter does for a function with no body."""

from .memory import real, shadowed


class Thrown(Exception):
    """A C++ exception in flight. Its argument is the pointer to the object."""


class Library:
    """Each method is the function of its name, without leading underscores."""

    def __init__(self, machine):
        self.machine = machine
        self.load, self.store = machine.memory.load, machine.memory.store
        self.caught = []  # The object of each running handler, or None once it is rethrown.
        self.kept = shadowed([real(7)])  # Where the unknown functions put and get.
        self.callback = None

    def malloc(self, size):
        return [self.machine.allocate(size)]

    def calloc(self, count, size):
        pointer = self.machine.allocate(count * size)
        self.machine.write([real(0)] * (count * size // 8), pointer)
        return [pointer]

    def free(self, pointer):
        pointer.check()
        pointer.allocation.live = False
        return []

    # The C++ runtime

    cxa_allocate_exception = malloc

    def cxa_throw(self, exception, type_info, destructor):
        raise Thrown(exception)

    def cxa_rethrow(self):
        exception, self.caught[-1] = self.caught[-1], None
        raise Thrown(exception)

    def cxa_begin_catch(self, exception):
        self.caught.append(exception)
        return [exception]

    def cxa_end_catch(self):
        exception = self.caught.pop()
        return self.free(exception) if exception else []

    # Functions that the analysis knows nothing about

    def library_put(self, value):
        self.store(value, self.kept)
        return []

    def library_get(self):
        return [self.load(self.kept)]

    def library_keep(self, pointer):
        self.kept = pointer
        return []

    def library_fetch(self):
        return [self.kept]

    def library_exchange(self, pointer):
        given = self.load(pointer)
        self.store(self.load(self.kept), pointer)
        return self.library_put(given)

    def library_relink(self, slot):
        given = self.load(slot)
        self.store(self.kept, slot)
        return self.library_keep(given)

    def library_apply(self, callback, *arguments):
        return self.machine.call(callback, arguments)

    def library_register(self, callback):
        self.callback = callback
        return []

    def library_notify(self, value):
        if not self.callback:
            return [value]
        return self.library_apply(self.callback, value, self.load(self.kept), self.kept)

    def library_check(self, value, pointer):
        if value.value < 0:
            return []
        exception = self.machine.allocate(24)
        self.machine.write([value, pointer, self.load(self.kept)], exception)
        raise Thrown(exception)
