from isotok.api.configurable import Configurable as Configurable
