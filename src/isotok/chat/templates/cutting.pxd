from isotok.chat.templates.budget cimport Budget

cpdef object cut(Budget budget, object text, str name, tuple args)
