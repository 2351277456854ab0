from isotok.api.rows import encode_one as encode_one
from isotok.api.rows import encode_rows as encode_rows
from isotok.api.rows import plain_text as plain_text
