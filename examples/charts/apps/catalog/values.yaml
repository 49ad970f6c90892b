image:
  repository: registry.example.com/shop/catalog
  tag: "2.14"
settings:
  PAGE_SIZE: 50
  SEARCH: "on"
