from isotok.api.plan import Frame as Frame
from isotok.api.plan import Plan as Plan
from isotok.api.plan import Slot as Slot
from isotok.api.plan import State as State
