apiVersion: v2
name: service
description: A stateless HTTP service
version: 1.0.0
