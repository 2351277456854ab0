from isotok.decoding.ids import IdArray as IdArray
from isotok.decoding.ids import checked_sequence as checked_sequence
from isotok.decoding.ids import read_id as read_id
