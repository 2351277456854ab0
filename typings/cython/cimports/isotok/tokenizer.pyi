from isotok.tokenizer import Tokenizer as Tokenizer
