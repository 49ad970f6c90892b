db: {port: 2, user: two}
list: [3]
