from isotok.decoding.detokenizer import Detokenizer as Detokenizer
from isotok.decoding.detokenizer import ends_broken as ends_broken
